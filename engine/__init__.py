"""Joins the parts. The command, the Python API and the MCP server all call it."""
