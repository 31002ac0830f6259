"""Turns files into upright pages, each decoded only when it is needed."""
