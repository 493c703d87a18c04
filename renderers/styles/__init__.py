"""Photographed lines that lend their paper, light and pen."""
