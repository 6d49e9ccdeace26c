"""The page and the API docs, in headless Chromium."""
