"""Pickles name this module as the home of their callable kernel, so it never changes."""


def sum_of_products(x, z):
    return 1 + sum(a * b for a, b in zip(x, z))
