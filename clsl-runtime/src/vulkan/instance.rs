//! Finds the Vulkan loader, and collects the validation layer's messages.

use std::cell::RefCell;
use std::ffi::{CStr, c_void};
use std::sync::{Mutex, PoisonError, RwLock};

use ash::ext::debug_utils;
use ash::khr::portability_enumeration;
use ash::prelude::VkResult;
use ash::vk;
use once_cell::sync::OnceCell;

use super::error::{Error, Result, driver};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Keeps other threads out of the validation layer while a device is destroyed. The layer remembers the last device
/// that any thread used, and another thread may read that device just as it is freed.
static DEVICES: RwLock<()> = RwLock::new(());

thread_local! {
    /// This thread's validation messages. The layer calls back on the thread at fault, so concurrent
    /// jobs do not mix theirs.
    static MESSAGES: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// The validation layer's messages that belong to no job's thread.
#[derive(Default)]
struct Inbox {
    /// Messages from the layer's own threads, which go to whichever job ends next.
    strays: Mutex<Vec<String>>,
    printed: Mutex<Vec<String>>,
}

pub(super) struct Instance {
    pub raw: ash::Instance,
    messenger: Option<(debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    /// Boxed because the callback holds its address.
    inbox: Box<Inbox>,
}

/// The Vulkan loader, which stays open once it is found. If loading fails, the next call tries again.
pub(super) fn loader() -> Result<&'static ash::Entry> {
    static LOADER: OnceCell<ash::Entry> = OnceCell::new();
    LOADER
        .get_or_try_init(|| unsafe { ash::Entry::load() })
        .map_err(|error| Error::NoDriver(format!("cannot open the loader: {error}")))
}

impl Instance {
    /// Creates an instance. `api_version` is the newest Vulkan version that its devices will use.
    pub fn new(api_version: u32, validation: bool, prints: bool) -> Result<Self> {
        let entry = loader()?;
        let (mut layers, mut extensions) = (Vec::new(), Vec::new());
        if validation {
            layers.push(VALIDATION_LAYER.as_ptr());
            extensions.push(debug_utils::NAME.as_ptr());
        }
        // Without this flag, the loader hides drivers that are built on another API, such as MoltenVK.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) };
        let mut flags = vk::InstanceCreateFlags::empty();
        if lists(offered, portability_enumeration::NAME) {
            flags = vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
            extensions.push(portability_enumeration::NAME.as_ptr());
        }
        let application = vk::ApplicationInfo::default().api_version(api_version);
        let mut info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .flags(flags)
            .enabled_layer_names(&layers)
            .enabled_extension_names(&extensions);
        let mut printing = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::DEBUG_PRINTF]);
        if prints {
            info = info.push_next(&mut printing);
        }
        let raw = unsafe { entry.create_instance(&info, None) }.map_err(|error| match error {
            vk::Result::ERROR_LAYER_NOT_PRESENT => Error::NoValidationLayer,
            _ => Error::NoDriver(format!("the loader found none that starts ({error:?})")),
        })?;
        let utilities = validation.then(|| debug_utils::Instance::new(entry, &raw));
        let mut instance = Self { raw, messenger: None, inbox: Box::default() };
        if let Some(utilities) = utilities {
            use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
            use vk::DebugUtilsMessageTypeFlagsEXT as Kind;
            let (printed, general) =
                if prints { (Severity::INFO, Kind::GENERAL) } else { Default::default() };
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR | printed)
                .message_type(Kind::VALIDATION | Kind::PERFORMANCE | general)
                .pfn_user_callback(Some(collect))
                .user_data(std::ptr::from_ref::<Inbox>(&instance.inbox).cast_mut().cast());
            let messenger =
                unsafe { utilities.create_debug_utils_messenger(&info, None) }.map_err(driver)?;
            instance.messenger = Some((utilities, messenger));
        }
        Ok(instance)
    }

    pub fn take_printed(&self) -> Vec<String> {
        std::mem::take(&mut self.inbox.printed.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// # Safety
    ///
    /// `device` must belong to this instance, must be idle, and must not be used afterwards.
    pub unsafe fn destroy(&self, device: &ash::Device) {
        let _alone = self.messenger.as_ref().map(|_| DEVICES.write());
        unsafe { device.destroy_device(None) };
    }

    /// Runs `work`, and fails if the validation layer reports anything meanwhile.
    pub fn validated<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _in_use = self.messenger.as_ref().map(|_| DEVICES.read());
        MESSAGES.set(Some(Vec::new()));
        let result = work();
        let mut messages = MESSAGES.take().unwrap_or_default();
        messages.append(&mut self.inbox.strays.lock().unwrap_or_else(PoisonError::into_inner));
        if messages.is_empty() { result } else { Err(Error::Validation(messages)) }
    }
}

/// Whether the extensions that a loader or a device has `offered` include the one of this name.
pub(super) fn lists(offered: VkResult<Vec<vk::ExtensionProperties>>, name: &CStr) -> bool {
    offered.unwrap_or_default().iter().any(|one| one.extension_name_as_c_str() == Ok(name))
}

/// Whether the validation layer has reported a problem with this thread's work so far.
pub(super) fn has_messages() -> bool {
    MESSAGES.with_borrow(|messages| messages.as_ref().is_some_and(|list| !list.is_empty()))
}

unsafe extern "system" fn collect(
    severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    kind: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    inbox: *mut c_void,
) -> vk::Bool32 {
    let (data, inbox) = unsafe { (&*data, &*inbox.cast::<Inbox>()) };
    let [id, text] = unsafe { [data.message_id_name_as_c_str(), data.message_as_c_str()] }
        .map(|part| part.unwrap_or_default().to_string_lossy());
    if id.ends_with("DEBUG-PRINTF") && severity == vk::DebugUtilsMessageSeverityFlagsEXT::INFO {
        let own = text.split_once("DebugPrintf:\n").map_or(&*text, |(_, own)| own);
        inbox.printed.lock().unwrap_or_else(PoisonError::into_inner).push(own.to_owned());
    }
    // To support printing, the layer enables features of its own and reports that it did. Ignore those reports.
    if severity == vk::DebugUtilsMessageSeverityFlagsEXT::INFO
        || kind == vk::DebugUtilsMessageTypeFlagsEXT::GENERAL
        || id == "WARNING-Setting-Limit-Adjusted"
    {
        return vk::FALSE;
    }
    // The runner's pictures have one layer, and this warning appears even when a shader selects that layer.
    if id == "Undefined-Value-Layer-Written" {
        return vk::FALSE;
    }
    let message = format!("{id}: {text}");
    let kept = MESSAGES.try_with(|messages| {
        messages.borrow_mut().as_mut().map(|messages| messages.push(message.clone()))
    });
    if !matches!(kept, Ok(Some(()))) {
        inbox.strays.lock().unwrap_or_else(PoisonError::into_inner).push(message);
    }
    // Returning true stops the faulty call from reaching the driver, which an invalid module could crash.
    severity.contains(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR).into()
}

impl Drop for Instance {
    fn drop(&mut self) {
        if let Some((utilities, messenger)) = &self.messenger {
            unsafe { utilities.destroy_debug_utils_messenger(*messenger, None) };
        }
        unsafe { self.raw.destroy_instance(None) };
    }
}
