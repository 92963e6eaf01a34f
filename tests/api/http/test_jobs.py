import threading
from contextlib import closing

import pytest
from benefitgraph.api.http.jobs import Jobs, report_progress
from benefitgraph.api.http.uploads import Upload
from starlette.exceptions import HTTPException


def test_jobs_report_progress_queue_up_to_a_bound_and_can_be_cancelled(tmp_path):
    reported, go_on = threading.Event(), threading.Event()

    def work():
        report_progress("Reading", 1, 3)
        reported.set()
        go_on.wait()
        report_progress("Committing", 0, None)

    with closing(Jobs(most_queued=2)) as jobs:
        upload = Upload.save(tmp_path, claims=[])
        running, waiting = jobs.start("a", "ann", work), jobs.start("a", "ann", work, upload)
        reported.wait()
        try:
            assert (running.task, running.done, running.total) == ("Reading", 1, 3)
            with pytest.raises(HTTPException, match="429"):
                jobs.start("a", "ann", work)
            assert jobs.get(jobs.start("b", "ann", lambda: 7).id, wait_seconds=60).result == 7
            assert jobs.cancel(waiting.id).state == "cancelled"
            assert not upload.folder.exists()
            jobs.cancel(running.id)
        finally:
            go_on.set()
        assert jobs.get(running.id, wait_seconds=60).state == "cancelled"


def test_an_unforeseen_error_is_logged_without_its_message(caplog):
    member = "M" + str(4711)
    with closing(Jobs(most_queued=1)) as jobs:
        job = jobs.get(jobs.start("a", "ann", lambda: {}[member]).id, wait_seconds=60)
    assert job.state == "failed"
    assert "KeyError" in caplog.text
    assert member not in caplog.text + job.error.detail
