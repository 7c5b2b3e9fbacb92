import pytest

from tameez.collect.queries import build_query, may_match_retweets
from tameez.errors import TameezError


@pytest.mark.parametrize(
    ("terms", "query"),
    [
        ({"hashtags": ["rain"]}, "#rain -is:retweet"),
        ({"hashtags": ["#rain, #बारिश", "rain"], "retweets": True}, "(#rain OR #बारिश)"),
        ({"keywords": ["local  train"], "accounts": ["@desk"]}, '("local train" OR from:desk) -is:retweet'),
        ({"keywords": ["OR", "-x", 'a") b'], "retweets": True}, '("OR" OR "-x" OR "a ) b")'),
        ({"keywords": ["chai"], "languages": ["en,hi"]}, "chai (lang:en OR lang:hi) -is:retweet"),
    ],
)
def test_terms_become_a_query(terms, query):
    assert build_query(**terms) == query
    assert may_match_retweets(query) == terms.get("retweets", False)


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"languages": ["hi"]}, "Say what to collect"),
        ({"hashtags": ["rain-day"]}, "Give a hashtag"),
        ({"hashtags": [""]}, "Give a hashtag"),
        ({"accounts": ["x.example/desk"]}, "Give an account"),
        ({"keywords": [" "]}, "keyword is empty"),
        ({"keywords": ["chai"], "languages": ["Hindi"]}, "such as hi"),
    ],
)
def test_bad_terms_are_named(terms, message):
    with pytest.raises(TameezError, match=message):
        build_query(**terms)


@pytest.mark.parametrize(
    "query", ["rain", "a OR b -is:retweet", "((a -is:retweet ) OR b)", '"a -is:retweet b"']
)
def test_an_exclusion_that_covers_only_part_of_a_query_leaves_retweets_possible(query):
    assert may_match_retweets(query)
