"""A page and tables that compare saved runs."""
