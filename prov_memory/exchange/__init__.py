"""Records to and from other stores: export, load, the update feed, signing keys and verification."""
