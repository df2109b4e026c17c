"""The grammar of English dates, from `numbers` up to `mentions`, in the notation of `rules`."""
