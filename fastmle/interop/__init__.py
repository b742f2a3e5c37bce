"""Adapters for the containers of other libraries. Each is imported when its data turns up."""
