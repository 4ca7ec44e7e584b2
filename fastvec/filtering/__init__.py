"""Passing shards of records through models, and keeping the records that score well."""
