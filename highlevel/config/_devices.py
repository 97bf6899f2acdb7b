"""The devices of a machine that has no accelerator."""

from __future__ import annotations

from typing import Any, NamedTuple


class PhysicalDevice(NamedTuple):
    """A device that ops can run on."""

    name: str
    device_type: str


class LogicalDevice(NamedTuple):
    """A device under the name that `device` takes."""

    name: str
    device_type: str


def list_physical_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """The devices of a type, or all of them. There is one, the CPU."""
    return [PhysicalDevice("/physical_device:CPU:0", "CPU")] if device_type in (None, "CPU") else []


def list_logical_devices(device_type: str | None = None) -> list[LogicalDevice]:
    """The same devices, under the names that `device` takes."""
    return [LogicalDevice("/device:CPU:0", "CPU") for _ in list_physical_devices(device_type)]


def get_visible_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """The devices that ops may use, which are all of them."""
    return list_physical_devices(device_type)


def set_visible_devices(devices: Any, device_type: str | None = None) -> None:
    """Hide the devices of a type that are not listed. The CPU cannot be hidden."""
    listed = devices if isinstance(devices, list) else [devices]
    for device in listed:
        check_exists(device)
    if not listed and list_physical_devices(device_type):
        raise ValueError("the CPU is the only device, so it must stay visible")


def check_exists(device: Any) -> None:
    """Refuse anything but the CPU."""
    if device not in list_physical_devices():
        raise ValueError(f"there is no such device: {device!r:.80}")
