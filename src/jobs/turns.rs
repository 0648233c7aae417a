//! Lets the page or the worker handle its other events in the middle of long work.

use js_sys::Promise;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::MessageChannel;

pub struct Turns(MessageChannel);

impl Default for Turns {
    fn default() -> Self {
        Self(MessageChannel::new().expect("every browser has message channels"))
    }
}

impl Turns {
    /// A message to oneself ends the task. A timer would be delayed, most of all in a hidden tab.
    pub async fn give_way(&self) {
        let echo = Promise::new(&mut |resolve, _| self.0.port1().set_onmessage(Some(&resolve)));
        self.0.port2().post_message(&JsValue::NULL).expect("null can be cloned");
        JsFuture::from(echo).await.expect("the echo is never rejected");
    }
}
