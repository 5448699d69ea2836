"""A result as tables, from which every file and every answer is made."""
