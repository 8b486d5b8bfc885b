// Reports when a worker sends. A worker has no binding, but its console reaches the recorder just ahead of its traffic.

const log = console.debug.bind(console);

function reportSending(method, url) {
  const address = URL.parse(url, location.href)?.href.split("#")[0];
  const sending = {kind: "sending", clock: browserClock(), method: String(method).toUpperCase(), url: address};
  if (/^(http|ws)/.test(address)) log(REPORT_MARK + JSON.stringify(sending));
}
