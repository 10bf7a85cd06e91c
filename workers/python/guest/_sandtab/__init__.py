"""The guest half of the Python kernel. Nothing in here is public: user code imports `sandtab`."""
