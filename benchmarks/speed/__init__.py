"""Every command and public method, cold and warm, on small and large inputs."""
