"""Reports: one module a kind of run says what to show; pages, HTML, Word and Excel all draw that."""
