//! A headless Chromium, driven by its DevTools protocol over a pair of pipes.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdin, Command, Stdio},
    sync::mpsc::{self, Receiver},
    time::Duration,
};

use base64::prelude::*;
use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(120);

/// A browser with one tab.
pub struct Chromium {
    process: Child,
    commands: ChildStdin,
    messages: Receiver<Value>,
    session: Value,
    last_id: u64,
    events: Vec<Value>,
    folder: tempfile::TempDir,
}

impl Chromium {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        // The protocol runs on descriptors 3 and 4, which only a shell hands over without `unsafe`.
        let mut process = Command::new("sh")
            .args(["-c", r#"exec "$@" 3<&0 4>&1 </dev/null >&2"#, "sh"])
            .arg(program())
            .args(["--headless", "--remote-debugging-pipe", "--no-first-run"])
            .args(["--disable-gpu", "--disable-dev-shm-usage"])
            // The sandbox cannot start in most containers, and the only page is our own.
            .arg("--no-sandbox")
            .args(["--disable-background-networking", "--no-proxy-server"])
            .arg("--host-resolver-rules=MAP * ~NOTFOUND")
            .arg(format!("--user-data-dir={}", folder.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(fs::File::create(folder.path().join("stderr")).unwrap())
            .spawn()
            .unwrap();
        let (sender, messages) = mpsc::channel();
        let answers = BufReader::new(process.stdout.take().unwrap());
        std::thread::spawn(move || {
            for message in answers.split(0).map_while(Result::ok) {
                let _ = sender.send(serde_json::from_slice(&message).unwrap_or_default());
            }
        });
        let mut browser = Self {
            commands: process.stdin.take().unwrap(),
            process,
            messages,
            session: Value::Null,
            last_id: 0,
            events: Vec::new(),
            folder,
        };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = browser.call("Target.attachToTarget", attach)["sessionId"].take();
        for domain in ["Page", "Runtime", "Network", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call(
            "Emulation.setFocusEmulationEnabled",
            json!({"enabled": true}),
        );
        browser.resize(1280, 720);
        browser
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": params});
        if !self.session.is_null() {
            command["sessionId"] = self.session.clone();
        }
        // If the browser is gone, waiting for the answer says why.
        let _ = self.commands.write_all(format!("{command}\0").as_bytes());
        let id = self.last_id;
        let mut answer = self.wait_for(|message| message["id"] == id);
        assert!(answer["error"].is_null(), "{method}: {answer}");
        answer["result"].take()
    }

    fn wait_for(&mut self, is_awaited: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.events.iter().position(&is_awaited) {
            return self.events.remove(index);
        }
        loop {
            match self.messages.recv_timeout(PATIENCE) {
                Ok(message) if is_awaited(&message) => return message,
                Ok(event) => self.events.push(event),
                Err(error) => {
                    let log = fs::read_to_string(self.folder.path().join("stderr"));
                    panic!("no answer from Chromium ({error}):\n{}", log.unwrap());
                }
            }
        }
    }

    /// Opens a page from a file, as someone who was sent it would.
    pub fn open(&mut self, html: &str, fragment: &str) {
        let path = self.folder.path().join(format!("{}.html", self.last_id));
        fs::write(&path, html).unwrap();
        self.events.clear();
        let url = format!("file://{}{fragment}", path.display());
        self.call("Page.navigate", json!({"url": url}));
        self.wait_for(|event| event["method"] == "Page.loadEventFired");
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let metrics =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
        self.await_frame();
    }

    /// Lets the page handle a scroll or a resize, of which it hears with the next frame.
    pub fn await_frame(&mut self) {
        self.eval("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))");
    }

    pub fn prefer(&mut self, scheme: &str) {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        self.call("Emulation.setEmulatedMedia", json!({"features": features}));
    }

    pub fn eval(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut answer = self.call("Runtime.evaluate", params);
        assert!(answer["exceptionDetails"].is_null(), "{answer}");
        answer["result"]["value"].take()
    }

    /// The text of each visible element that matches, with its white space made single blanks.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let texts = self.eval(&format!(
            "[...document.querySelectorAll({selector:?})].filter(e => e.checkVisibility())
                .map(e => e.innerText.replace(/\\s+/g, ' ').trim())"
        ));
        serde_json::from_value(texts).unwrap()
    }

    pub fn text(&mut self, selector: &str) -> String {
        self.texts(selector).join(" ")
    }

    /// Presses a key: a character, or a name such as `ArrowDown`.
    pub fn press(&mut self, key: &str) {
        let (text, code) = match key {
            "Tab" => ("", 9),
            "Enter" => ("\r", 13),
            character if character.len() == 1 => (character, 0),
            _ => ("", 0),
        };
        for (phase, text) in [("keyDown", text), ("keyUp", "")] {
            let event =
                json!({"type": phase, "key": key, "text": text, "windowsVirtualKeyCode": code});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    pub fn type_in(&mut self, text: &str) {
        text.chars().for_each(|c| self.press(&c.to_string()));
    }

    pub fn click(&mut self, selector: &str) {
        let at = self.eval(&format!(
            "(r => [r.x + r.width / 2, r.y + r.height / 2])
                (document.querySelector({selector:?}).getBoundingClientRect())"
        ));
        for phase in ["mousePressed", "mouseReleased"] {
            let event =
                json!({"type": phase, "x": at[0], "y": at[1], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// Leaves a picture for people to look at, in `target/tmp`.
    pub fn photograph(&mut self, name: &str) {
        let picture = self.call("Page.captureScreenshot", json!({}));
        let png = BASE64_STANDARD.decode(picture["data"].as_str().unwrap());
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"));
        fs::write(path, png.unwrap()).unwrap();
    }

    /// Since it was opened, the page has logged and thrown nothing, and asked for nothing else.
    #[track_caller]
    pub fn assert_quiet(&mut self) {
        self.call("Page.getFrameTree", json!({}));
        let is_noise = |event: &&Value| match event["method"].as_str() {
            Some("Runtime.exceptionThrown" | "Log.entryAdded") => true,
            Some("Network.requestWillBeSent") => event["params"]["type"] != "Document",
            _ => false,
        };
        let noise: Vec<&Value> = self.events.iter().filter(is_noise).collect();
        assert!(noise.is_empty(), "{noise:#?}");
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        let close = b"{\"id\":0,\"method\":\"Browser.close\"}\0";
        let _ = self.commands.write_all(close);
        while self.messages.recv_timeout(Duration::from_secs(10)).is_ok() {}
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn program() -> PathBuf {
    let on_path = || {
        let names = ["chromium", "chromium-browser", "google-chrome"];
        std::env::split_paths(&std::env::var_os("PATH")?)
            .flat_map(|folder| names.map(|name| folder.join(name)))
            .find(|path| path.is_file())
    };
    let named = std::env::var_os("CHROMIUM").map(PathBuf::from);
    named
        .or_else(on_path)
        .expect("no Chromium: put it on PATH, or name it in CHROMIUM")
}
