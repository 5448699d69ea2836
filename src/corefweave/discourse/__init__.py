"""Discourse units, RST trees and the paths through them."""
