import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.command.Message;
import org.apache.activemq.plugin.StatisticsBrokerPlugin;
import org.apache.activemq.security.SimpleAuthenticationPlugin;

/** ActiveMQ 5 or 6, whichever is on the class path, with its defaults: KahaDB, virtual topics, no scheduler. */
public class ActiveMqServer {
  /** Arguments: login, password, then the address of each connector. */
  public static void main(String[] args) throws Exception {
    var logins = new SimpleAuthenticationPlugin();
    logins.setUserPasswords(Map.of(args[0], args[1]));
    logins.setUserGroups(Map.of(args[0], Set.of()));
    var broker = new BrokerService();
    broker.setUseJmx(false);
    // The statistics plugin tells the benchmark how many messages a queue holds.
    broker.setPlugins(new BrokerPlugin[] {new StatisticsBrokerPlugin(), RefuseForbidden::new, logins});
    for (String address : List.of(args).subList(2, args.length)) broker.addConnector(address);
    broker.start();
    broker.waitUntilStopped();
  }

  /** Refuses as the authorization plugin does, whose rules can only allow and cannot match a prefix. */
  static class RefuseForbidden extends BrokerFilter {
    RefuseForbidden(Broker next) {
      super(next);
    }

    @Override
    public void send(ProducerBrokerExchange exchange, Message message) throws Exception {
      if (message.getDestination().getPhysicalName().startsWith("forbidden")) {
        String user = exchange.getConnectionContext().getUserName();
        throw new SecurityException(
            "User " + user + " is not authorized to write to: " + message.getDestination());
      }
      super.send(exchange, message);
    }
  }
}
