"""Patent claims: reading them, and deciding whether a molecule falls under one."""
