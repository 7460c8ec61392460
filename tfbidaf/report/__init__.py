"""The analyses of both reports, as one HTML page."""
