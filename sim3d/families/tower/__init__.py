"""Games on a three-wide tower, whose pieces lie in slots."""
