package protocol

// itemSize is what one item of a list counts for at least. An item can take one
// byte to send and 250 to hold, so a limit on bytes alone does not bound memory.
const itemSize = MaxRequestBytes / MaxList

// Size is what a message counts for against a limit: its bytes, or more if its
// lists have many tiny items. It reads only the heads of the CBOR items (RFC 8949,
// section 3), and leaves it to Decode to refuse a message that is malformed.
func Size(data []byte) int {
	const (
		byteString, textString, array = 2, 3, 4
		oneByte, eightBytes           = 24, 27 // the argument follows the head, in so many
	)
	items := 0
	for at := 0; at < len(data) && items <= len(data); {
		kind := data[at] >> 5
		argument := uint64(data[at] & 0x1f)
		at++
		if argument >= oneByte && argument <= eightBytes {
			end := min(at+1<<(argument-oneByte), len(data))
			for argument = 0; at < end; at++ {
				argument = argument<<8 | uint64(data[at])
			}
		}
		length := int(min(argument, uint64(len(data))))
		switch kind {
		case byteString, textString:
			at += length
		case array:
			items += length
		}
	}
	return max(len(data), items*itemSize)
}
