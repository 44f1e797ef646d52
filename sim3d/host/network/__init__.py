"""Play across machines: a host that guests can reach, and a guest's way to it. docs/network.md has the protocol."""
