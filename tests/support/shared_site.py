"""One site for all the tests of a module, since a build of the marts takes seconds."""

import pytest

from support.site import Site


def shared_site(arrange):
    """A fixture. `arrange` fills the site once on each database. A test leaves it as it was."""
    sites = {}

    @pytest.fixture
    def fixture(backend, request):
        if backend.name not in sites:
            backend.reset()
            site = Site(backend)
            request.node.getparent(pytest.Module).addfinalizer(
                lambda: sites.pop(backend.name).close()
            )
            sites[backend.name] = site
            arrange(site)
        return sites[backend.name]

    return fixture
