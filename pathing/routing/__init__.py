"""Asking for routes, a file for each public function. Ends, options and statuses are settled here, not in a search."""
