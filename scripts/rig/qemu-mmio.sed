# SPDX-License-Identifier: GPL-2.0
# Mends a race in accel/tcg/cputlb.c of QEMU 10.0. A TLB entry names its device by an index into
# the memory map, and is flushed only some time after the map has changed (on hot-plug, reset or
# BAR sizing). Meanwhile an access reaches the wrong device, or QEMU aborts. Look the device up by
# the entry's physical address instead.
s/\(io_prepare(&mr_offset, cpu, full->\)xlat_section/\1phys_addr/
/^io_prepare(/,/^}/ {
	s/iotlb_to_section(.*/address_space_translate_for_iotlb(cpu, cpu_asidx_from_attrs(cpu, attrs),\
        xlat, \&mr_offset, \&(hwaddr){ TARGET_PAGE_SIZE }, attrs, \&(int){ PAGE_RWX });/
	s/mr_offset = .*/mr_offset += addr \& ~TARGET_PAGE_MASK;/
}
