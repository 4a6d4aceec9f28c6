import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.Map;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.artemis.api.jms.management.JMSManagementHelper;
import org.apache.activemq.command.ActiveMQQueue;

/** Asks the broker itself how many messages a queue holds, unacknowledged ones included. */
public class QueueGauge {
  private final Session session;
  private final Queue answers;
  private final MessageProducer producer;
  private final MessageConsumer consumer;

  QueueGauge(Connection connection) throws JMSException {
    session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    answers = session.createTemporaryQueue();
    consumer = session.createConsumer(answers);
    producer = session.createProducer(null);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
  }

  /** Arguments: the broker's family, its URL, a login and a password. */
  public static void main(String[] args) throws Exception {
    var connection = Brokers.factory(args[0], args[1], args[2], args[3]).createConnection();
    connection.start();
    var gauge = new QueueGauge(connection);
    JsonLines.serve(
        (command, argument) -> {
          String queue = argument.asText();
          boolean purge = command.equals("purge");
          if (!(connection instanceof ActiveMQConnection classic)) {
            return purge ? gauge.manage(queue, "removeAllMessages") : gauge.readArtemis(queue);
          }
          if (!purge) return gauge.readActiveMq(queue);
          classic.destroyDestination(new ActiveMQQueue(queue));
          return true;
        });
  }

  private Map<String, Object> readActiveMq(String queue) throws JMSException {
    var answer = (MapMessage) ask("ActiveMQ.Statistics.Destination." + queue, session.createMessage());
    return Map.of("messages", answer.getLong("size"), "consumers", answer.getLong("consumerCount"));
  }

  private Map<String, Object> readArtemis(String queue) throws Exception {
    return Map.of("messages", manage(queue, "getMessageCount"), "consumers", manage(queue, "getConsumerCount"));
  }

  private Object manage(String queue, String operation) throws Exception {
    Message question = session.createMessage();
    JMSManagementHelper.putOperationInvocation(question, "queue." + queue, operation);
    Message answer = ask("activemq.management", question);
    Object result = JMSManagementHelper.getResult(answer);
    if (!JMSManagementHelper.hasOperationSucceeded(answer)) throw new IllegalStateException("" + result);
    return result;
  }

  private Message ask(String address, Message question) throws JMSException {
    question.setJMSReplyTo(answers);
    producer.send(session.createQueue(address), question);
    Message answer = consumer.receive(30_000);
    if (answer == null) throw new IllegalStateException("No answer from " + address);
    return answer;
  }
}
