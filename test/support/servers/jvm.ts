/** A modest heap, and the collector that suits a machine with few cores. */
export const JVM_OPTIONS = [
  '-Xmx1g',
  '-XX:+UseSerialGC',
  '-XX:-UsePerfData',
  '-Djava.net.preferIPv4Stack=true',
];
