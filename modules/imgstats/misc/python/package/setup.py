from setuptools import Distribution, setup


class Compiled(Distribution):
    """Marks the wheel with its platform, although the extensions were built beforehand."""

    def has_ext_modules(self) -> bool:
        return True


setup(distclass=Compiled)
