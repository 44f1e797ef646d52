"""Tower strategies that are also examples. Each file stands alone, since `sushi new-strategy` copies it."""

from sim3d.bots.shelf import counterbalance, loosest, middles, sides, zwick

SHELF = {
    module.__name__.rpartition(".")[2]: module.choose for module in (middles, sides, loosest, counterbalance, zwick)
}
