import pytest


@pytest.fixture(scope="session")
def toy_files(tmp_path_factory, toy_posts, toy_pairs):
    """The toy posts and pairs as a user's CSV files."""
    folder = tmp_path_factory.mktemp("tables")
    for name, data in (("posts", toy_posts), ("pairs", toy_pairs)):
        data.table.drop(columns="corpus").to_csv(folder / f"{name}.csv", index=False)
    return folder / "posts.csv", folder / "pairs.csv"


@pytest.fixture
def tameez():
    from typer.testing import CliRunner

    from tameez.cli.main import app

    return lambda *arguments: CliRunner().invoke(
        app, [str(each) for each in arguments], catch_exceptions=False
    )
