import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.SessionAwareMessageListener;

/** The benchmark's Spring JMS: transacted sessions, with consumers and producers kept open. */
public class SpringContender implements SessionAwareMessageListener<TextMessage> {
  record Order(int id, String customer, int total, String note) {}

  private static SpringContender round;

  private final DefaultMessageListenerContainer container = new DefaultMessageListenerContainer();
  private final Map<Session, MessageProducer> producers = new ConcurrentHashMap<>();
  private final LongAdder handled = new LongAdder();
  private final String output;

  SpringContender(JsonNode job) {
    output = job.get("work").asText().equals("forward") ? job.get("output").asText() : null;
    JsonNode broker = job.get("server");
    // With the default of 1,000, the first few consumers would take the whole backlog.
    String url = broker.get("jmsUrl").asText() + "?jms.prefetchPolicy.queuePrefetch=100";
    container.setConnectionFactory(
        Brokers.factory("activemq", url, broker.get("login").asText(), broker.get("passcode").asText()));
    container.setDestinationName(job.get("queue").asText());
    container.setSessionTransacted(true);
    container.setCacheLevel(DefaultMessageListenerContainer.CACHE_CONSUMER);
    container.setConcurrentConsumers(job.get("poolSize").asInt());
    container.setReceiveTimeout(200);
    container.setMessageListener(this);
    container.setAutoStartup(false);
    container.afterPropertiesSet();
  }

  public static void main(String[] args) throws Exception {
    JsonLines.serve(
        (command, job) -> {
          switch (command) {
            case "prepare" -> round = new SpringContender(job);
            case "start" -> round.container.start();
            case "stop" -> round.container.shutdown();
            case "handled" -> {
              return round.handled.sum();
            }
            default -> throw new IllegalArgumentException("There is no command " + command);
          }
          return Map.of();
        });
  }

  @Override
  public void onMessage(TextMessage message, Session session) throws JMSException {
    try {
      Order order = JsonLines.JSON.readValue(message.getText(), Order.class);
      if (output != null) {
        producerOf(session).send(session.createTextMessage(JsonLines.JSON.writeValueAsString(order)));
      }
      handled.increment();
    } catch (JsonProcessingException error) {
      throw new IllegalArgumentException(error);
    }
  }

  private MessageProducer producerOf(Session session) throws JMSException {
    if (!producers.containsKey(session)) producers.put(session, session.createProducer(session.createQueue(output)));
    return producers.get(session);
  }
}
