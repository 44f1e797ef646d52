from sim3d.piles.penalties import own_penalties, read_penalties


def penalties() -> None:
    """List the wasabi's penalties, and name the file in which you can change them.

    Example: sushi penalties
    """
    path = own_penalties()
    print(*read_penalties(), "", f"Change them in {path}", sep="\n")
