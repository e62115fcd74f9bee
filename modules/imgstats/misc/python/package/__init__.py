from ._imgstats import *  # noqa: F403
