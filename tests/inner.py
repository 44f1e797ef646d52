"""All that tests/released takes from the inner packages. This file follows their moves, so that those tests do not."""

from sim3d.ui.settings import Settings


def read_settings(names):
    """The values that the window would start with, from `settings.toml` under `$SUSHI_HOME`."""
    settings = Settings.users()
    return {name: settings[name] for name in names}
