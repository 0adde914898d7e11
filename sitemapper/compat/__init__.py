"""Every use of a private or undocumented name of a dependency, with its reason. Tests fail when one of them moves."""
