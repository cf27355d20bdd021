"""The YAML that authors write: reading it within limits, and writing values back as YAML."""
