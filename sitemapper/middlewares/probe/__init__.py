"""The probe: asking again for a page that had worked, to learn whether the site is down or the session has ended."""
