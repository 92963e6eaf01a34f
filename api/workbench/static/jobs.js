// Follows a job, and reloads its page when it ends. The server then leads on to the result.
class JobProgress extends HTMLElement {
  async connectedCallback() {
    const [status, bar] = [this.querySelector("p"), this.querySelector("progress")];
    while (this.isConnected) {
      const response = await fetch(`/api/jobs/${this.dataset.job}?wait=0.4`).catch(() => null);
      const job = response?.ok ? await response.json() : {};
      if (!["queued", "running"].includes(job.state)) return response && location.replace(location);
      // A step that has ended is followed by one that may not count its parts.
      const isCounted = job.done < job.total;
      const count = isCounted ? `: ${job.done.toLocaleString()} of ${job.total.toLocaleString()}` : "";
      status.textContent = job.state === "queued" ? "Waiting for earlier work" : (job.task || "Starting") + count;
      if (isCounted) bar.value = job.done / job.total;
      else bar.removeAttribute("value");
    }
  }
}

customElements.define("job-progress", JobProgress);
