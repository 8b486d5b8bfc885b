"""Times every command, every call of the Python API and every MCP tool, on small and large inputs."""
