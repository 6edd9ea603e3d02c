"""Laws, rational functions of random variables and their means, and sampling."""
