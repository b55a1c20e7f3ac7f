import pytest
from saved_models import dated_shoppers, save, serving


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served") / "shop"
    return folder, save(
        dated_shoppers(),
        folder,
        time="day",
        every="month",
        describe=["churn"],
        columns=["age", "spend", "plan"],
    )


@pytest.fixture(scope="session")
def client(shop):
    with serving(shop[0], "--max-body", "2") as client:
        yield client
