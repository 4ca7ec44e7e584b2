"""A folder for `sys.path`, which worker processes inherit, unlike `sys.modules`."""
