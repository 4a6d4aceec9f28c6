export const TEXT = 'Grüße aus Łódź, 東京 😀👩‍👩‍👧';
/** For a property: ActiveMQ garbles an emoji there, also between two Java clients. */
export const NAME = 'Grüße aus Łódź, 東京';
export const EVERY_BYTE = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
/** Past 100 KB, Artemis stores and delivers a message in another way. */
export const LONG_TEXT = TEXT.repeat(10_000);
