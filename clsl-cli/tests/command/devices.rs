//! Finding a Vulkan device, its limits, and one that does not finish.

use std::{env, fs};

use serde_json::Value;

use super::Folder;

fn with_shader(head: &str, body: &str) -> Folder {
    let source = format!(
        "(define-shader a (:compute {head}) (&uniform (out :uint :storage :read-write)) {body})"
    );
    Folder::with(&[("a.clsl", source.as_bytes())])
}

#[test]
fn shared_variables_past_the_devices_limit_never_reach_the_driver() {
    // The second length also exceeds the CPU's limit.
    for (length, bytes) in [(10_000_000, "160000000 bytes"), (100_000_000, "1600000000 bytes")] {
        let source = format!(
            "(define-shader a (:compute :workgroup-size (1))
                 (&uniform (out :uint :storage :read-write) &shared (all (:array :uvec4 {length})))
               (setf out (x (aref all out))))"
        );
        let folder = Folder::with(&[("a.clsl", source.as_bytes())]);
        let (code, messages) = folder.run("run a.clsl --device vulkan --zero out=1");
        let refusal = format!("the shared variables of `a` take {bytes}, and the device has");
        assert!(code == 1 && messages.contains(&refusal), "{messages}");
    }
}

#[test]
fn the_limits_of_the_cpu_do_not_apply_to_vulkan() {
    let folder = with_shader(
        ":workgroup-size (128)",
        "(let ((all (make-array 1000000 :initial-element out))) (when (> out 0) (setf (aref all out) 1)))
         (barrier)
         (setf out 7)",
    );
    let run =
        |device| folder.feed(&format!("run a.clsl --zero out=1 --print out --device {device}"), "");
    assert!(run("cpu").2.contains("512 MiB"));
    assert_eq!(run("vulkan").1, "7\n");
}

#[test]
fn a_device_that_does_not_finish_is_an_error() {
    let folder = with_shader(":workgroup-size (64)", "(dotimes (i 20000) (atomic-incf out))");
    let (code, messages) =
        folder.run("run a.clsl --device vulkan --zero out=1 --groups 256 --timeout 0.001");
    assert!(code == 1 && messages.contains("did not finish in 1ms: `--timeout`"), "{messages}");
}

/// The loader hides a driver whose manifest has this mark, as MoltenVK's has, unless it is asked.
#[test]
fn a_portability_driver_is_found() {
    let driver = env::var_os("VK_DRIVER_FILES").expect("run `cargo xtask test`");
    let mut manifest: Value = serde_json::from_slice(&fs::read(driver).unwrap()).unwrap();
    manifest["file_format_version"] = "1.0.1".into();
    manifest["ICD"]["is_portability_driver"] = true.into();
    let folder = with_shader(":workgroup-size (1)", "(setf out 7)");
    folder.write("driver.json", manifest.to_string().as_bytes());
    let mut command = folder.command("run a.clsl --device vulkan --zero out=1 --print out");
    let output =
        command.env("VK_DRIVER_FILES", folder.0.path().join("driver.json")).output().unwrap();
    assert_eq!(output.stdout, b"7\n", "{}", String::from_utf8_lossy(&output.stderr));
}
