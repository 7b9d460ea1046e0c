//! Headless Chromium, driven by the DevTools protocol over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;
use xtask::with_deadline;

use crate::Outcome;

/// The browser needs no network, and gets none.
const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--window-size=1400,900",
];

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Value,
    requests: u32,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Outcome<Self> {
        let profile = tempfile::tempdir()?;
        let mut command = with_deadline();
        // The protocol is on the descriptors 3 and 4.
        command.args(["sh", "-c", "exec chromium \"$@\" 3<&0 4>&1 </dev/null >/dev/null", "sh"]);
        command.args(FLAGS).arg(format!("--user-data-dir={}", profile.path().display()));
        // Chromium does not start as root with its sandbox.
        command.args((profile.path().metadata()?.uid() == 0).then_some("--no-sandbox"));
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let replies = BufReader::new(process.stdout.take().ok_or("no pipe")?);
        let mut browser =
            Self { process, replies, session: Value::Null, requests: 0, _profile: profile };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }))?;
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        browser.session = browser.call("Target.attachToTarget", attach)?["sessionId"].take();
        browser.call("Page.enable", json!({}))?;
        Ok(browser)
    }

    fn send(&mut self, method: &str, params: Value) -> Outcome {
        self.requests += 1;
        let mut request = json!({ "id": self.requests, "method": method, "params": params });
        if !self.session.is_null() {
            request["sessionId"] = self.session.clone();
        }
        let pipe = self.process.stdin.as_mut().ok_or("no pipe")?;
        Ok(pipe.write_all(format!("{request}\0").as_bytes())?)
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Outcome<Value> {
        for message in (&mut self.replies).split(0) {
            let message = serde_json::from_slice(&message?)?;
            if is_wanted(&message) {
                return Ok(message);
            }
        }
        Err("chromium ended, or is missing; `cargo xtask setup` installs it".into())
    }

    fn call(&mut self, method: &str, params: Value) -> Outcome<Value> {
        self.send(method, params)?;
        let id = self.requests;
        let mut reply = self.wait_for(|message| message["id"] == id)?;
        assert!(
            reply["error"].is_null() && reply["result"]["exceptionDetails"].is_null(),
            "{reply}"
        );
        Ok(reply["result"].take())
    }

    pub fn open(&mut self, page: &Path) -> Outcome {
        self.send("Page.navigate", json!({ "url": format!("file://{}", page.display()) }))?;
        self.wait_for(|message| message["method"] == "Page.loadEventFired").map(drop)
    }

    pub fn evaluate(&mut self, expression: &str) -> Outcome<Value> {
        let params = json!({ "expression": expression, "returnByValue": true });
        Ok(self.call("Runtime.evaluate", params)?["result"]["value"].take())
    }

    /// The text of each element that `selector` matches, with single spaces.
    pub fn texts(&mut self, selector: &str) -> Outcome<Vec<String>> {
        let all = format!(
            "[...document.querySelectorAll({})].map(it => it.textContent)",
            json!(selector)
        );
        let texts: Vec<String> = serde_json::from_value(self.evaluate(&all)?)?;
        Ok(texts.iter().map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")).collect())
    }

    /// Clicks, with the mouse, the first element that `selector` matches and that holds `words`.
    pub fn click(&mut self, selector: &str, words: &str) -> Outcome {
        let index = self.texts(selector)?.iter().position(|text| text.contains(words));
        let index = index.ok_or_else(|| format!("no `{selector}` holds `{words}`"))?;
        let middle = self.evaluate(&format!(
            "{{ const it = document.querySelectorAll({})[{index}];
               it.scrollIntoView({{block: 'nearest', inline: 'nearest'}});
               const box = it.getBoundingClientRect();
               [box.x + box.width / 2, box.y + box.height / 2] }}",
            json!(selector)
        ))?;
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": kind, "x": middle[0], "y": middle[1], "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event)?;
        }
        Ok(())
    }

    pub fn press(&mut self, key: &str) -> Outcome {
        self.call("Input.dispatchKeyEvent", json!({ "type": "keyDown", "key": key })).map(drop)
    }
}

impl Drop for Browser {
    /// Waiting closes the pipe, at which Chromium ends.
    fn drop(&mut self) {
        _ = self.process.wait();
    }
}
