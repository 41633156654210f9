"""Hands the version and the dependencies in settings.ini to setuptools."""

from configparser import ConfigParser
from pathlib import Path

from setuptools import find_packages, setup

parser = ConfigParser(interpolation=None, default_section="")
parser.read("settings.ini", encoding="utf-8")
project = parser["DEFAULT"]
name = project["lib_name"]

setup(
    version=project["version"],
    description=project["description"],
    long_description=Path("README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    python_requires=f">={project['min_python']}",
    packages=find_packages(include=[name, f"{name}.*"]),
    package_data={"": ["py.typed", "*.pyi", "*.csv", "*.jinja"]},
    install_requires=project["requirements"].split(),
    extras_require={extra: names.split() for extra, names in parser["extras"].items()},
    entry_points={
        "console_scripts": [f"{name}={name}.cli:main"],
        "nbdev": [f"{name}={name}._modidx:d"],  # cross-links in the docs
    },
)
