"""The steps of the workflow: each reads earlier folders, calls the library and fills its own."""
