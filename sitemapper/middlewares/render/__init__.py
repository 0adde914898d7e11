"""Running pages in Chromium. Imported only when `render` asks for it."""
