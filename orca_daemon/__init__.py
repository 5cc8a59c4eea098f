"""The terminal daemon. Nothing here is public: programs use `orca_client` or the wire protocol."""
