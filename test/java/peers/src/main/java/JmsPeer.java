import com.fasterxml.jackson.databind.JsonNode;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.util.Map;

/** An ordinary JMS application: producer, consumer, requester and replier. */
public class JmsPeer {
  private static final long PATIENCE = 30_000;

  private final ConnectionFactory factory;
  private final Connection connection;
  private final Session session;

  JmsPeer(ConnectionFactory factory) throws JMSException {
    this.factory = factory;
    this.connection = factory.createConnection();
    connection.start();
    this.session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
  }

  /** Arguments: the broker's family, its URL, a login and a password. */
  public static void main(String[] args) throws Exception {
    var peer = new JmsPeer(Brokers.factory(args[0], args[1], args[2], args[3]));
    JsonLines.serve(
        (command, json) -> {
          Destination destination = peer.destination(json.get("destination").asText());
          return switch (command) {
            case "send" -> peer.send(destination, json, null);
            case "receive" -> peer.receive(destination, json.path("selector").textValue());
            case "receiveDurable" -> peer.receiveDurable((Topic) destination, json);
            case "request" -> peer.request(destination, json);
            case "reply" -> peer.replyTo(destination);
            default -> throw new IllegalArgumentException("There is no command " + command);
          };
        });
  }

  private Destination destination(String name) throws JMSException {
    return name.startsWith("/topic/") ? session.createTopic(name.substring(7)) : session.createQueue(name);
  }

  private Map<String, Object> send(Destination to, JsonNode json, Destination replyTo) throws Exception {
    Message message = Messages.build(session, json);
    message.setJMSReplyTo(replyTo);
    int mode = json.path("persistent").asBoolean(true) ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
    try (var producer = session.createProducer(to)) {
      producer.send(message, mode, json.path("priority").asInt(4), json.path("timeToLive").asLong(0));
    }
    return Map.of("messageId", message.getJMSMessageID(), "expiration", message.getJMSExpiration());
  }

  private Map<String, Object> receive(Destination from, String selector) throws JMSException {
    try (var consumer = session.createConsumer(from, selector)) {
      return Messages.describe(consumer.receive(PATIENCE));
    }
  }

  private Map<String, Object> receiveDurable(Topic topic, JsonNode json) throws JMSException {
    try (var own = factory.createConnection()) {
      own.setClientID(json.get("clientId").asText());
      own.start();
      Session listening = own.createSession(false, Session.AUTO_ACKNOWLEDGE);
      var subscriber = listening.createDurableSubscriber(topic, json.get("subscription").asText());
      return Messages.describe(subscriber.receive(PATIENCE));
    }
  }

  private Map<String, Object> request(Destination to, JsonNode json) throws Exception {
    var replies = session.createTemporaryQueue();
    return Map.of("sent", send(to, json, replies), "reply", receive(replies, null));
  }

  /** From now on, answers each text with the same in capitals. */
  private boolean replyTo(Destination requests) throws JMSException {
    Session own = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    var producer = own.createProducer(null);
    own.createConsumer(requests)
        .setMessageListener(
            request -> {
              try {
                Message reply = own.createTextMessage(((TextMessage) request).getText().toUpperCase());
                reply.setJMSCorrelationID(request.getJMSCorrelationID());
                producer.send(request.getJMSReplyTo(), reply);
              } catch (JMSException error) {
                throw new IllegalStateException(error);
              }
            });
    return true;
  }
}
