"""Redirect rules, in each server's syntax."""
