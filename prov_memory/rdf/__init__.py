"""Records as nanopublications: vocabulary, hashes, shapes, file formats and the view."""
